// Runs a kernel on the processor. Each thread of a block is a coroutine that runs until its next
// barrier, so a missing barrier always gives a wrong result.
#pragma once
#include <ucontext.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

struct uint3 { unsigned x, y, z; };
static uint3 blockIdx, threadIdx;

namespace shim {
struct Thread { ucontext_t context; bool is_done; std::vector<char> stack; };
static ucontext_t scheduler;
static Thread* current;
static void (*body)(void**);
static void** arguments;

inline void barrier() { swapcontext(&current->context, &scheduler); }
inline void start() { body(arguments); current->is_done = true; }

template <typename To, typename From> To bits(From value) {
    To result;
    static_assert(sizeof result == sizeof value);
    std::memcpy(&result, &value, sizeof result);
    return result;
}
template <typename T, typename Change> T update(T* place, Change change) { return std::exchange(*place, change(*place)); }

template <typename... Types, size_t... At> void invoke(void (*kernel)(Types...), void** values, std::index_sequence<At...>) {
    kernel(*static_cast<std::decay_t<Types>*>(values[At])...);
}
template <typename... Types> void invoke(void (*kernel)(Types...), void** values) {
    invoke(kernel, values, std::index_sequence_for<Types...>{});
}

inline void run_block(std::vector<Thread>& threads, const unsigned* block) {
    for (Thread& thread : threads) {
        thread.is_done = false;
        thread.stack.resize(64 << 10);
        getcontext(&thread.context);
        thread.context.uc_stack = {thread.stack.data(), 0, thread.stack.size()};
        thread.context.uc_link = &scheduler;
        makecontext(&thread.context, start, 0);
    }
    for (size_t done = 0; done == 0;) {
        for (unsigned at = 0; at < threads.size(); at++) {
            threadIdx = {at % block[0], at / block[0] % block[1], at / block[0] / block[1]};
            current = &threads[at];
            swapcontext(&scheduler, &current->context);
            done += current->is_done;
        }
        // Some threads ended while others wait at a barrier.
        if (done != 0 && done != threads.size()) std::abort();
    }
}
}  // namespace shim

extern "C" uint3* const shim_positions[] = {&blockIdx, &threadIdx};

extern "C" void shim_launch(void (*kernel)(void**), const unsigned* grid, const unsigned* block, void** arguments) {
    shim::body = kernel;
    shim::arguments = arguments;
    std::vector<shim::Thread> threads(block[0] * block[1] * block[2]);
    for (unsigned at = 0; at < grid[0] * grid[1] * grid[2]; at++) {
        blockIdx = {at % grid[0], at / grid[0] % grid[1], at / grid[0] / grid[1]};
        shim::run_block(threads, block);
    }
}

template <typename T> T min(T a, T b) { return a < b ? a : b; }
template <typename T> T max(T a, T b) { return a > b ? a : b; }
template <typename T> T popcount(T value) { return __builtin_popcountll(value); }
template <typename T> T clz(T value) { return value ? __builtin_clzll(value) - 64 + 8 * sizeof(T) : 8 * sizeof(T); }
