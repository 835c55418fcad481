// The OptiX set-up that any program needs: one module, one geometry and one pipeline. Nothing here
// is about dbgbuf. Include it in one file only, since it defines OptiX's function table.
#pragma once

#include <cuda_runtime.h>
#include <optix_function_table_definition.h>
#include <optix_stubs.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

inline void check(OptixResult result) {
  if (result != OPTIX_SUCCESS) throw std::runtime_error(optixGetErrorString(result));
}

class Tracer {
 public:
  // Loads PTX or OptiX-IR that has `params`, __raygen__main, __miss__main and __closesthit__main.
  // For boxes it also needs __intersection__main and __anyhit__main.
  template <class Primitive>
  Tracer(const std::string& path, const std::vector<Primitive>& geometry,
         const OptixModuleCompileOptions& module_options = {}) {
    check(cudaFree(nullptr));
    check(optixInit());
    OptixDeviceContextOptions options{};
    options.logCallbackLevel = 2;  // errors, with the compiler's log
    options.logCallbackFunction = [](unsigned, const char* tag, const char* text, void*) {
      std::fprintf(stderr, "OptiX: %s: %s\n", tag, text);
    };
    check(optixDeviceContextCreate(nullptr, &options, &context_));
    link(path, build(geometry), module_options);
    params_ = allocate(4096);
  }

  Tracer(const Tracer&) = delete;

  ~Tracer() {
    optixDeviceContextDestroy(context_);
    for (void* memory : memory_) cudaFree(memory);
  }

  OptixTraversableHandle scene() const { return scene_; }

  template <class Params>
  void launch(const Params& params, unsigned width, unsigned height, unsigned depth = 1) {
    check(cudaMemcpy(reinterpret_cast<void*>(params_), &params, sizeof params, cudaMemcpyDefault));
    check(optixLaunch(pipeline_, nullptr, params_, sizeof params, &table_, width, height, depth));
  }

 private:
  CUdeviceptr allocate(size_t bytes, const void* contents = nullptr) {
    void*& memory = memory_.emplace_back();
    check(cudaMalloc(&memory, bytes));
    if (contents) check(cudaMemcpy(memory, contents, bytes, cudaMemcpyDefault));
    return reinterpret_cast<CUdeviceptr>(memory);
  }

  // Three corners make a triangle.
  OptixBuildInputType build(const std::vector<float3>& corners) {
    const CUdeviceptr data = allocate(corners.size() * sizeof(float3), corners.data());
    OptixBuildInput input{};
    input.type = OPTIX_BUILD_INPUT_TYPE_TRIANGLES;
    input.triangleArray.vertexFormat = OPTIX_VERTEX_FORMAT_FLOAT3;
    input.triangleArray.vertexBuffers = &data;
    input.triangleArray.numVertices = unsigned(corners.size());
    input.triangleArray.flags = &geometry_flags_;
    input.triangleArray.numSbtRecords = 1;
    return build(input);
  }

  OptixBuildInputType build(const std::vector<OptixAabb>& boxes) {
    const CUdeviceptr data = allocate(boxes.size() * sizeof(OptixAabb), boxes.data());
    OptixBuildInput input{};
    input.type = OPTIX_BUILD_INPUT_TYPE_CUSTOM_PRIMITIVES;
    input.customPrimitiveArray = {};
    input.customPrimitiveArray.aabbBuffers = &data;
    input.customPrimitiveArray.numPrimitives = unsigned(boxes.size());
    input.customPrimitiveArray.flags = &geometry_flags_;
    input.customPrimitiveArray.numSbtRecords = 1;
    return build(input);
  }

  OptixBuildInputType build(const OptixBuildInput& input) {
    OptixAccelBuildOptions options{};
    options.operation = OPTIX_BUILD_OPERATION_BUILD;
    OptixAccelBufferSizes sizes{};
    check(optixAccelComputeMemoryUsage(context_, &options, &input, 1, &sizes));
    check(optixAccelBuild(context_, nullptr, &options, &input, 1, allocate(sizes.tempSizeInBytes),
                          sizes.tempSizeInBytes, allocate(sizes.outputSizeInBytes),
                          sizes.outputSizeInBytes, &scene_, nullptr, 0));
    return input.type;
  }

  void link(const std::string& path, OptixBuildInputType geometry,
            const OptixModuleCompileOptions& module_options) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path);
    const std::string code(std::istreambuf_iterator<char>(file), {});

    OptixPipelineCompileOptions options{};
    options.traversableGraphFlags = OPTIX_TRAVERSABLE_GRAPH_FLAG_ALLOW_SINGLE_GAS;
    options.numAttributeValues = 2;
    options.pipelineLaunchParamsVariableName = "params";
    OptixModule module;
    check(optixModuleCreate(context_, &module_options, &options, code.data(), code.size(), nullptr,
                            nullptr, &module));

    OptixProgramGroupDesc programs[3] = {};
    programs[0].kind = OPTIX_PROGRAM_GROUP_KIND_RAYGEN;
    programs[0].raygen = {module, "__raygen__main"};
    programs[1].kind = OPTIX_PROGRAM_GROUP_KIND_MISS;
    programs[1].miss = {module, "__miss__main"};
    programs[2].kind = OPTIX_PROGRAM_GROUP_KIND_HITGROUP;
    programs[2].hitgroup = {module, "__closesthit__main", nullptr, nullptr, nullptr, nullptr};
    if (geometry == OPTIX_BUILD_INPUT_TYPE_CUSTOM_PRIMITIVES) {
      programs[2].hitgroup = {module, "__closesthit__main",  module, "__anyhit__main",
                              module, "__intersection__main"};
    }
    const OptixProgramGroupOptions group_options{};
    OptixProgramGroup groups[3];
    check(optixProgramGroupCreate(context_, programs, 3, &group_options, nullptr, nullptr, groups));
    OptixPipelineLinkOptions link_options{};
    link_options.maxTraceDepth = 1;
    check(optixPipelineCreate(context_, &options, &link_options, groups, 3, nullptr, nullptr,
                              &pipeline_));

    table_.raygenRecord = record(groups[0]);
    table_.missRecordBase = record(groups[1]);
    table_.hitgroupRecordBase = record(groups[2]);
    table_.missRecordCount = table_.hitgroupRecordCount = 1;
    table_.missRecordStrideInBytes = OPTIX_SBT_RECORD_HEADER_SIZE;
    table_.hitgroupRecordStrideInBytes = OPTIX_SBT_RECORD_HEADER_SIZE;
  }

  CUdeviceptr record(OptixProgramGroup group) {
    alignas(OPTIX_SBT_RECORD_ALIGNMENT) char header[OPTIX_SBT_RECORD_HEADER_SIZE];
    check(optixSbtRecordPackHeader(group, header));
    return allocate(sizeof header, header);
  }

  const unsigned geometry_flags_ = OPTIX_GEOMETRY_FLAG_REQUIRE_SINGLE_ANYHIT_CALL;
  OptixDeviceContext context_ = nullptr;
  OptixTraversableHandle scene_ = 0;
  OptixPipeline pipeline_ = nullptr;
  OptixShaderBindingTable table_{};
  CUdeviceptr params_ = 0;
  std::vector<void*> memory_;
};
