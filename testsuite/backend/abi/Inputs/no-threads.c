/* Preloaded, it stands for a system that has no more threads to give. */
#include <errno.h>

int pthread_create(void *thread, const void *attributes, void *(*start)(void *), void *argument) {
    return EAGAIN;
}
