// Runs one SPIR-V compute shader on the first Vulkan device, with storage buffers at bindings 0, 1, ...
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define MOST_BUFFERS 16
#define MUST(call) if ((call) != VK_SUCCESS) abort()
#define INFO(type, kind, ...) &(type){.sType = VK_STRUCTURE_TYPE_##kind, __VA_ARGS__}

static VkDevice open_device(void) {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    MUST(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO), NULL, &instance));
    vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical);
    VkDeviceQueueCreateInfo *queue = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
    MUST(vkCreateDevice(physical, INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = queue), NULL, &device));
    return device;
}

// Lavapipe has one type of memory, which the host can see.
static void *mapped_buffer(VkDevice device, size_t bytes, VkBuffer *buffer) {
    VkDeviceMemory memory;
    void *mapped;
    MUST(vkCreateBuffer(device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = bytes, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT), NULL, buffer));
    MUST(vkAllocateMemory(device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = bytes + 4096), NULL, &memory));
    MUST(vkBindBufferMemory(device, *buffer, memory, 0));
    MUST(vkMapMemory(device, memory, 0, bytes, 0, &mapped));
    return mapped;
}

static void submit(VkDevice device, VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set, const uint32_t *grid) {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkQueue queue;
    MUST(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL, &pool));
    MUST(vkAllocateCommandBuffers(device, INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1), &commands));
    MUST(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, grid[0], grid[1], grid[2]);
    MUST(vkEndCommandBuffer(commands));
    vkGetDeviceQueue(device, 0, 0, &queue);
    MUST(vkQueueSubmit(queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(queue));
}

void dispatch(const uint32_t *code, size_t code_bytes, const uint32_t *grid, uint32_t count, void **data, const size_t *bytes) {
    static VkDevice device;
    if (!device) device = open_device();
    const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding bindings[MOST_BUFFERS];
    for (uint32_t at = 0; at < count; at++) bindings[at] = (VkDescriptorSetLayoutBinding){at, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};

    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    MUST(vkCreateDescriptorSetLayout(device, INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = count, .pBindings = bindings), NULL, &set_layout));
    MUST(vkCreateDescriptorPool(device, INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &(VkDescriptorPoolSize){storage, count}), NULL, &pool));
    MUST(vkAllocateDescriptorSets(device, INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &set_layout), &set));
    void *mapped[MOST_BUFFERS];
    for (uint32_t at = 0; at < count; at++) {
        VkDescriptorBufferInfo buffer = {.range = bytes[at]};
        mapped[at] = memcpy(mapped_buffer(device, bytes[at], &buffer.buffer), data[at], bytes[at]);
        vkUpdateDescriptorSets(device, 1, INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = at, .descriptorCount = 1, .descriptorType = storage, .pBufferInfo = &buffer), 0, NULL);
    }

    VkPipelineShaderStageCreateInfo *stage = INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main");
    VkPipelineLayout layout;
    VkPipeline pipeline;
    MUST(vkCreateShaderModule(device, INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = code_bytes, .pCode = code), NULL, &stage->module));
    MUST(vkCreatePipelineLayout(device, INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout), NULL, &layout));
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = *stage, .layout = layout), NULL, &pipeline));
    submit(device, pipeline, layout, set, grid);
    for (uint32_t at = 0; at < count; at++) memcpy(data[at], mapped[at], bytes[at]);
}
