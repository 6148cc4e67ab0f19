"""Every row of the tables in rules/program/names*.yaml, by a name as a library or a profiler writes it.

In each list, names are separated by `|` or by a line's end.
"""

import re

import pytest

from trace_reading import vocabulary

WORK_CLASSES = {
    "to_device": """Memcpy HtoD (Pinned -> Device) | MemcpyH2D | Memcpy CopyHostToDevice | copy.4 [host copy]
        infeed.1 [infeed] | Memcpy HtoA (Pageable -> Array) | Memcpy M2D (MEMORY -> DEVICE)
        Memcpy H2D (HOST -> DEVICE) | Memcpy M2S (MEMORY -> SHARED) | Memcpy H2S (HOST -> SHARED)""",
    "to_host": """Memcpy DtoH (Device -> Pinned) | MemcpyD2H | Memcpy CopyDeviceToHost | outfeed.2 [outfeed]
        Memcpy AtoH (Array -> Pageable) | Memcpy D2M (DEVICE -> MEMORY) | Memcpy D2H (DEVICE -> HOST)
        Memcpy S2M (SHARED -> MEMORY) | Memcpy S2H (SHARED -> HOST)""",
    "copy": """Memcpy DtoD (Device -> Device) | Memset (Device) | __amd_rocclr_fillBufferAligned | op.1 [copy-start]
        op.2 [copy-done] | slice.1 [async-start] | slice.2 [async-update] | slice.3 [async-done]""",
    "communication": """ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<4096ul>) | rcclGenericKernel<2, false>(int)
        mscclpp::executionKernel<half>(int) | nvshmemi_barrier_on_stream_kernel(int) | internode_ll::dispatch<8>(int)
        deep_ep::layout::get_dispatch_layout<256>(int) | void vllm::cross_device_reduce_1stage<half, 8>(int)
        oneShotAllReduceKernel<half>(Params) | allreduce_fusion_kernel_oneshot_lamport<1>(Params)
        multimem_all_gather_kernel<16>(char*) | two_shot_all_reduce_kernel<float>(float*)
        one_shot_all_gather<8>(char*) | userbuffers_fp16_sum_inplace_gpu_rw<8>(int) | moeA2ADispatchKernel<8>(int)
        moeA2ACombineKernel<half>(int) | flashinfer::mixed_comm::fused_kernel<2>(int) | flashinfer::pcie_ipc::push(int)
        quickreduce::twoshot<2>(half*) | mori::moe::EpDispatchIntraNodeKernel<float>(int)
        mori::moe::EpCombineIntraNodeKernel<float>(int) | intranode::notify_dispatch<8>(int) | rocshmem_barrier_kernel
        mscclKernel_Sum_half_LL | oneccl_allgatherv_small | ulysses_a2a_kernel | ar.1 [all-reduce] | ag.2 [all-gather]
        a2a.3 [all-to-all] | rs.4 [reduce-scatter] | cp.5 [collective-permute] | ra.6 [ragged-all-to-all] | s.7 [send]
        r.8 [recv-done] | s.9 [host send] | r.10 [host recv] | fusion.11 [async collective]
        async-collective-start.1""",
    "fused": "triton_poi_fused_add_relu_0 | triton_red_fused_native_layer_norm_3",
    "attention": """flashinfer::BatchPrefillWithRaggedKVCacheKernel<1>(P)
        flashinfer::BatchDecodeWithPagedKVCacheKernel<2>(P) | flashinfer::SinglePrefillWithKVCacheKernel<1>(P)
        flashinfer::SingleDecodeWithKVCacheKernel<2>(P) | PersistentVariableLengthMergeStatesKernel<8>(P)
        flashinfer::mla::BatchMLAPagedKernel<T>(P) | flash::prepare_varlen_num_blocks_kernel(int)
        flash_fwd_splitkv_kernel<Traits>(P) | FlashMLASparseFwd | fmha_cutlassF_f16_aligned_64x64_rf_sm80(P) | _attn_fwd
        paged_attention_v1_kernel<half>(P) | cudnn_generated_fort_native_sdpa_sm90_knob_7""",
    "layout": "cudnn::ops::nchwToNhwcKernel<half>(P) | cudnn::ops::nhwcToNchwKernel<half>(P)",
    "normalisation": """vectorized_layer_norm_kernel<float>(int) | cudnn::bn_fw_tr_1C11_kernel_NCHW<float>(P)
        cudnn::bn_bw_1C11_kernel_new<float>(P) | softmax_warp_forward<float>(float*)""",
    "convolution": """naive_conv_fwd_nchw_float | sm80_xmma_fprop_implicit_gemm_f16f16
        sm80_xmma_dgrad_implicit_gemm_f16f16 | wgrad_alg0_engine<float>(int) | winogradForwardData4x4<float>(P)
        volta_scudnn_128x64_relu_small_nn_v1 | igemm_fwd_gtcx3_nhwc_fp16""",
    "vector product": "gemv2T_kernel_val<int, float>(P)",
    "matmul": """triton_tem_fused_addmm_2 | ampere_fp16_s16816gemm_fp16_128x128_ldg8_f2f_tn
        nvjet_tst_128x256_64x4_2x1_v_bz_TNT | Cijk_Ailk_Bljk_HHS_BH_MT128x128x32 | _matmul_ogs_NNT
        bmm_Bfloat16_E4m3_t128x8x256 | void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64>(Params)""",
    "optimizer": "at::native::(anonymous namespace)::multi_tensor_apply_kernel<Adam>(P)",
    "indexing": """indexSelectLargeIndex<float>(P) | vectorized_gather_kernel<16>(char*) | scatter_add_kernel(float*)
        EmbeddingBag_updateOutputKernel<float>(P) | cub::DeviceRadixSortOnesweepKernel<P>(int*)""",
    "reduction": "at::native::reduce_kernel<512, 1>(R) | max_pool_forward_nchw<float>(int)",
    "elementwise": "at::native::vectorized_elementwise_kernel<4, GatherFunctor>(int)",
    "other": "convertTensor_kernel<float, half>(P) | stencil(float*)",
}

TABLES = {
    "collectives.ops": {
        "local": "aten::copy_",
        "collective": """record_param_comms | c10d::broadcast_ | _c10d_functional::wait_tensor | nccl:barrier
            rccl:send | xccl:recv | ucc:barrier | _C_custom_ar::register_buffer | ncclAllGather | ncclReduceScatter
            ncclBroadcast""",
        "": "mylib::transpose",
    },
    "collectives.helpers": {
        "helper": """at::native::reduce_kernel | cub::DeviceScanKernel | thrust::for_each | rocprim::scan
            elementwise_add | copy_in | cast_to_fp8 | convert_half | per_token_quant | fill_zeros | unpack_rows
            scale_rows | checkForNaN | local_sum | reduce_kernel""",
        "": "broadcast_ring | multicast_store | exchange",
    },
    "ranges.libraries": {
        "library": """NCCL:ncclAllReduce | RCCL:AllGather | xccl:allreduce | ncclAllGather | ncclReduceScatter
            ncclBroadcast | ncclBcast | ncclSend | ncclRecv | ncclGroupEnd | ncclCommInitRank | ncclGather | ncclScatter
            {ncclSend: 8} | {AllToAll: 8} | {ReduceScatter: 8} | {Broadcast: 8} | {Send: 8} | {Recv: 8} | {Gather: 8}
            {Scatter: 8} | {MSCCL: 8} | NVSHMEM:barrier | cuBLAS:cublasGemmEx | cuDNN:cudnnBackendExecute
            cuFFT:cufftExecC2C | cuSPARSE:cusparseSpMV | cuSPARSELt:matmul | cuSOLVER:getrf | cuTENSOR:contract
            cuTensorNet:contract | cuFile:cuFileRead | CUB:DeviceReduce | CCCL:cub::DeviceScan | thrust:sort
            TensorRT:enqueue | DALI:Executor | libcudf:sort | cudf_python:merge | librmm:allocate | raft:select_k
            libkvikio:pread | nvCOMP:decompress | UCX:progress | UCP:tag_send | MPI:MPI_Wait | NIXL:postXfer | NVTE:gemm
            nvte_cublas_gemm | rocblas_sgemm | hipblasLtMatmul | miopenConvolutionForward""",
        "": "train_step | my nccl:loop",
    },
    "kernels.units": {
        "fp32 attention": "fmha_cutlassF_f32_aligned_64x64_rf_sm80 | fmha_cutlassB_f32_aligned_64x64_k64_sm80",
        "matrix": """sm80_xmma_gemm_tf32f32_tf32f32_f32_nn | cutlass_80_tensorop_s1688gemm_64x64
            cutlass_75_wmma_s161616gemm | Cijk_Ailk_Bljk_S_B_MT64x64x16_MI16x16x1
            Cijk_Ailk_Bljk_S_B_MT64x64x16_MI32x32x1""",
        "fp32": """cutlass_80_simt_sgemm_128x64_8x5_nn | ampere_sgemm_64x32_nn | volta_sgemm_128x64_nt
            turing_sgemm_32x32_nn | ampere_scudnn_128x64_relu_small_nn
            sm80_xmma_gemm_f32f32_f32f32_f32_nn_ffma_aligna4 | implicit_convolve_sgemm<float, float, 128>(int)
            cudnn::detail::dgrad_engine<float, 512>(int) | wgrad_alg0_engine<float, 128>(int)""",
        "": "implicit_convolve_sgemm<__half, __half, 128>(int)",
    },
    "copies.memories": {
        "pageable": """Memcpy HtoD (Pageable -> Device) | Memcpy M2D (MEMORY -> DEVICE) | Memcpy D2M (DEVICE -> MEMORY)
            Memcpy S2M (SHARED -> MEMORY)""",
        "pinned": "Memcpy DtoH (Device -> Pinned) | Memcpy H2D (HOST -> DEVICE) | Memcpy D2H (DEVICE -> HOST)",
        "managed": "Memcpy HtoD (Managed)",
        "": "Memcpy HtoD (Host -> Device)",
    },
    "frames.owners": {
        "library": """venv/site-packages/timm/layers.py | /usr/local/dist-packages/yaml/a.py
            /usr/lib/python3.11/queue.py | /tmp/torchinductor_me/ab/c.py | <string>.py | torch/nn/modules/linear.py
            /opt/pytorch/torch/optim/sgd.py | torchvision/models/resnet.py | triton/runtime/jit.py
            numpy/core/numeric.py | PIL/Image.py | jax/_src/api.py | /opt/jax/_src/pjit.py | /opt/flax/linen/module.py
            tqdm/std.py | typing_extensions.py""",
        "": "src/train.py",
    },
    "kineto.categories": {
        "op": "cpu_op$ | Operator$",
        "annotation": "user_annotation$",
        "frame": "python_function$",
        "overhead": "overhead$",
        "call": "cuda_runtime$ | cuda_driver$ | Runtime$",
        "kernel": "Kernel$",
        "foreign": "mtia_ccp_events$",
        "Memcpy": "gpu_memcpy$",
        "Memset": "gpu_memset$",
        "unused": "Trace$ | gpu_user_annotation$ | cuda_sync$ | cuda_event$",
    },
    "xla.wrappers": {
        "wrapper": "ExecutorState::Process | TFE_Py_FastPathExecute_C | EagerLocalExecute: Add | EagerKernelExecute"
    },
    "platforms": {
        "CUDA": "cuLaunchKernel | NVIDIA H100 | Tesla V100",
        "ROCm": "hipLaunchKernel | AMD Instinct MI300X",
        "XPU": "urEnqueueKernelLaunch | Intel(R) Data Center GPU Max",
    },
    "frameworks": {
        "PyTorch": "at::native::reduce_kernel | triton_poi_fused_add_0",
        "TensorFlow": "tensorflow::BiasNHWCKernel",
        "JAX": "loop_add_fusion_2 | input_reduce_fusion | gemm_fusion_dot_1",
        "OpenMP": "nvkernel_main_F1L17_2 | __omp_offloading_fd01_2a_main_l17",
    },
    "calls.roles": {
        "device_sync": "cudaDeviceSynchronize | cuCtxSynchronize | cudaThreadSynchronize",
        "stream_sync": "hipStreamSynchronize | urQueueFinish",
        "sync": "cudaEventSynchronize | urEventWait",
        "graph": "cudaGraphLaunch",
        "begin_capture": "cudaStreamBeginCapture",
        "end_capture": "hipStreamEndCapture",
        "other": "tsl::BFCAllocator::Malloc | cudaMallocAsync | cudaMemcpyAsync",
        "allocate": """hipMalloc | cudaHostAlloc | cuMemAlloc_v2 | cuMemFree_v2 | hipHostFree | cudaHostRegister
            cudaHostUnregister | cuMemCreate | cuMemSetAccess | cuMemMap | cuMemUnmap | cuMemRelease
            cuMemAddressReserve | urUSMDeviceAlloc | urUSMSharedAlloc | urUSMFree""",
        "free": "cudaFree | hipFree",
        "load": "cuModuleLoadData | cuLibraryLoadData | cuLinkComplete | cudaGraphInstantiateWithFlags",
        "copy": "cudaMemcpy | cuMemcpyDtoH_v2 | hipMemcpyWithStream",
        "": "cudaLaunchKernel",
    },
    "calls.launching": {"launch": "cuLaunchKernel | hipMemcpyAsync | cudaMemsetAsync", "": "cudaEventRecord"},
    "calls.kernels": {
        "launch": "cudaLaunchKernelExC | urEnqueueKernelLaunch | cudaLaunchCooperativeKernel | hipGraphLaunch",
        "other": "stream_executor::LaunchKernel",
        "": "cudaLaunchHostFunc",
    },
    "ranges.roles": {
        "step": "ProfilerStep#4 | step_num=4",
        "step_function": "train_function",
        "compile": """_compile.compile_inner (dynamo_timed) | backend_compile | PJRT_Client_Compile | XlaCompile
            GpuCompiler::CompileToTargetBinary | trace_to_jaxpr_dynamic | lower_sharding_computation
            CachingAutotuner.benchmark_all_configs""",
        "load": "Runtime Triggered Module Loading | Lazy Function Loading | JIT Cache Load | Driver Compiler",
        "profiler": """Activity Buffer Request | CUPTI Buffer flush | CUDA profiling initialization
            CUDA profiling data flush""",
        "other": "Command Buffer Full | Unrecognized | lr_scheduler.step",
        "collective": """gloo:all_reduce | MPI:MPI_Wait | MPI_Allreduce | MPI_Allgatherv | MPI_Alltoall | MPI_Bcast
            MPI_Reduce""",
        "serving": """get_next_batch_to_run | scheduler.run_batch | scheduler.recv_requests
            scheduler.process_batch_result | step[DECODE bs=4] | execute_context_1(8) | ctx_0_generation_4
            gpu_model_runner: forward | llm_engine step: output""",
        "data": """enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__ | enumerate(DataPipe)#Mapper
            IteratorGetNextOp::DoCompute | train_dataloader_next | Data loading | data_loading | data-loading
            Load data | load_data | data_fetch | load_batch | Load batch | fetch_batch""",
        "batch": "next_batch | get_batch",
        "": "forward",
    },
    "ranges.hints": {
        "data": """dataset | make_batch | input_fn | read_images | load_shard | prefetch | decode_jpeg | augmentation
            preprocess | collate_fn | transforms | tokenize | to_device | H2D | copy_in""",
        "": "write_checkpoint",
    },
    "collectives.starters": {"starter": "c10d::allreduce_"},
    "steps.names": {
        "step": """step N | iteration N | batch N | batch_N | my_train_step | Model.training_step
            [pl][profile]run_training_batch""",
        "other": "IteratorGetNext | optimizer_step",
        "layer": """model.layers.N | encoder block N | SelfAttention | self_attn | experts.N | FSDP::pre_forward
            FullyShardedDataParallel.forward | nn.Module: Net_N | transformer.h.N | bucket N | ncclAllReduce | rccl_send
            mlp | ffn | MoE | dispatch | combine | LinearN | convN | microbatch N""",
        "pass": "NFNB | forward | backward | fwd | bwd | prefill | model.forward",
        "": "epoch N",
    },
}


def each_name(lists):
    return {name: meaning for meaning, names in lists.items() for name in re.split(r" \| |\n +", names)}


def test_the_class_of_each_kernel_and_copy():
    expected = each_name(WORK_CLASSES)
    assert {name: vocabulary().class_of(name) for name in expected} == expected
    # The words of a collective would hide a wrong row of the table.
    named = [name for name in expected if expected[name] == "communication"]
    assert {vocabulary().meaning("work.classes", name) for name in named} == {"communication"}


@pytest.mark.parametrize("table", TABLES)
def test_each_row_of_a_table(table):
    expected = each_name(TABLES[table])
    assert {name: vocabulary().meaning(table, name) for name in expected} == expected


def test_the_words_of_a_collective():
    expected = each_name(
        {
            True: """ring_allreduce | AllReduce | allgather_ll | all-gather.3 | reducescatter_ring | RingReduceScatter
                alltoall_v | moeAllToAllKernel | all2all_kernel | collective-permute.1 | psum.3 | ppermute.2""",
            False: """block_all_reduce | WarpAllReduce | wave_all_reduce | blockall_allreduce | warpall_allreduce
                prepare_all_gather | small_reduce | my_psum""",
        }
    )
    assert {name: vocabulary().speaks_of_collective(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("frame", "line"),
    [
        ("C:\\work\\train.py(41): main", "train.py:41"),
        ("$model.py:7 forward", "model.py:7"),
        ("threading.py(982): run", ""),
        ("torch/nn/modules/linear.py(125): forward", ""),
    ],
)
def test_only_the_users_frames_are_lines(frame, line):
    assert vocabulary().line_of(frame) == line
