# Who wrote a kernel decides what its user can change. These name libraries and languages, and no single kernel.
subject: nvidia.kernel

labels:
  launch.model: {doc: "The execution model, SIMT or Tile.", counters: [launch__execution_model, Launch Execution Model]}

tables:
  origins.by_prefix:
    doc: The origin, by how the function's name starts. The first that fits counts.
    values: {
      "native::": PyTorch, "pytorch_flash::": PyTorch, fmha_cutlass: PyTorch, "cub::": CUB,
      nccl: NCCL, cusparse: cuSPARSE, "flash::": FlashAttention, "flashinfer::": FlashInfer,
      trt_: TensorRT, "nvinfer1::": TensorRT, "genericreformat::": TensorRT,
      nvjet_: cuBLAS, "internal::gemvx::": cuBLAS,
      implicit_convolve_: cuDNN,
      # CuTe DSL names a kernel after its Python module, which is the user's unless it is one of these.
      kernel_cutlass_kernel_flashinfer: FlashInfer, kernel_cutlass_kernel_flash_attn: FlashAttention,
      kernel_cutlass_kernel_cudnn: cuDNN, kernel_cutlass_: CUDA,
    }
  origins.by_part:
    doc: The origin, by a part of the whole name with its arguments. The first that fits counts, so any other name with arguments is C++.
    values: {
      cudnn: cuDNN, xmma_fprop: cuDNN, xmma_dgrad: cuDNN, xmma_wgrad: cuDNN, xmma_gemm: cuBLAS, cublas: cuBLAS, curandordering: cuRAND,
      "<cutlass_": cuBLAS, "cutlass::kernel": CUTLASS, "cutlass::device_kernel": CUTLASS, "kernel<gemm::": CUTLASS,
      "kernel<cutlass::": CUTLASS, flash_fwd_params: FlashAttention, flash_bwd_params: FlashAttention,
      "at::native::": PyTorch, "vectorized_elementwise_kernel<": PyTorch, "unrolled_elementwise_kernel<": PyTorch, gpu_kernel_impl: PyTorch,
      philoxcudastate: PyTorch, "cudapy::": CUDA, "[v": CUDA, "(": CUDA, "<": CUDA,
      volta_: cuBLAS, turing_: cuBLAS, ampere_: cuBLAS,
    }
  origins.by_suffix:
    doc: The origin, by the file that defines the kernel, where its name does not tell.
    values: {.py: Triton, .cu: CUDA, .cuh: CUDA, .cpp: CUDA, .c: CUDA, .h: CUDA, .hpp: CUDA, .f90: CUDA, .jl: CUDA}
  sources.libraries:
    doc: Patterns for the paths of files that are not the user's, in lower case.
    values:
      toolkit: "*/cuda/include/* */cuda-[0-9]*/include/* */cuda/v*/include/* */targets/*/include/* */bin/../*include/* */include/cuda/* */include/crt/*
        */include/cuda_*.h* */include/sm_*.hpp */include/cooperative_groups* */hpc_sdk/* /usr/include/* /usr/lib/*"
      templates: "*/cub/* */thrust/* */cute/* */include/cutlass/* */triton/language/*"
      python: "*/site-packages/* */dist-packages/*"
      # Julia gives the files of Base without a folder.
      julia: "*/.julia/packages/* */share/julia/* [!/][!:]*.jl"
