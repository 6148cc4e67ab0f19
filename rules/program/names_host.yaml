# What the host's calls and ranges mean. Keys match as in names.yaml.
subject: [program.run, program.op]

tables:
  calls.roles:
    doc: What a call of the device's API does, besides launching.
    values: {
      devicesynchronize: device_sync, ctxsynchronize: device_sync, threadsynchronize: device_sync,
      streamsynchronize: stream_sync, synchronize: sync, graphlaunch: graph, ^ureventwait: sync, ^urqueuefinish: stream_sync,
      streambegincapture: begin_capture, streamendcapture: end_capture, "::": other, async: other,
      malloc: allocate, hostalloc: allocate, memalloc: allocate, ^cudafree: free, ^hipfree: free, memfree: allocate,
      hostfree: allocate, hostregister: allocate, hostunregister: allocate, memcreate: allocate, memsetaccess: allocate,
      memmap: allocate, memunmap: allocate, memrelease: allocate, memaddress: allocate, hipfreehost: allocate,
      ^urusmdevicealloc: allocate, ^urusmsharedalloc: allocate, ^urusmfree: allocate,
      moduleload: load, libraryload: load, ^culink: load, graphinstantiate: load,
      ^cudamemcpy: copy, ^cumemcpy: copy, ^hipmemcpy: copy,
    }
  calls.launching:
    doc: The calls that can put work on the device.
    values: {launch: launch, memcpy: launch, memset: launch}
  calls.kernels:
    doc: The calls that always run a kernel or a graph, so that such a call without recorded work shows a lost record.
    values: {"::": other, launchkernel: launch, kernellaunch: launch, launchcooperative: launch, graphlaunch: launch}
  ranges.roles:
    doc: >-
      What a range on the host is. A `step_function` marks the steps where no `step` does. A `batch` is the data loader only
      if the trace copies to the device and has no `serving` range. A `collective` runs on the host. An overhead record
      that has no role is the profiler's own work.
    values: {
      "^profilerstep#": step, ^step_num=: step, ^train_function: step_function,
      (dynamo_timed): compile, ^backend_compile: compile, ^pjrt_client_compile: compile, ^xlacompile: compile,
      "compiler::compile": compile, ^trace_to_jaxpr: compile, ^lower_sharding_computation: compile,
      cachingautotuner.benchmark: compile, module loading: load, function loading: load, jit cache: load,
      ^driver compiler: load, activity buffer request: profiler, ^cupti: profiler, profiling initialization: profiler,
      profiling data flush: profiler, ^command buffer full: other, ^unrecognized: other,
      "^gloo:": collective, "^mpi:": collective, ^mpi_allreduce: collective, ^mpi_allgather: collective,
      ^mpi_alltoall: collective, ^mpi_bcast: collective, ^mpi_reduce: collective,
      next_batch_to_run: serving, ^scheduler.run_batch: serving, ^scheduler.recv_requests: serving,
      ^scheduler.process_: serving, "^step[": serving, ^execute_context_: serving, _generation_: serving,
      "^gpu_model_runner:": serving, "^llm_engine step": serving, schedul: other,
      enumerate(dataloader): data, enumerate(datapipe): data, ^iteratorgetnext: data, dataload: data, data load: data,
      data_load: data, data-load: data, load data: data, load_data: data, data_fetch: data,
      load_batch: data, load batch: data, fetch_batch: data, next_batch: batch, get_batch: batch,
    }
  ranges.hints:
    doc: >-
      Where no range is the loader's, the host's time before it sends a batch stands for the loader. Time in a range with
      a name of its own does not, unless that name is listed here.
    values: {
      data: data, batch: data, input: data, read: data, load: data, fetch: data, decod: data, augment: data,
      preproc: data, collate: data, transform: data, tokeniz: data, to_device: data, h2d: data, copy: data,
    }
  collectives.starters:
    doc: The ops that hand a collective to a thread of the host.
    values: {"^c10d::": starter}
  steps.names:
    doc: >-
      What a repeating range is, with N for the numbers in its name. A `step` is a step even if its work varies, and a `layer`
      never is. Nor is a range that repeats inside one `step` or one `pass`, unless it is a `step` itself.
    values: {
      ^iterator: other, ^step: step, ^iter: step, "^batch n": step, ^batch_n: step, train_step: step, training_step: step,
      run_training_batch: step, _step: other, layer: layer, block: layer, attention: layer, attn: layer, expert: layer, "^fsdp::": layer,
      "^fullyshardeddataparallel.": layer, "^nn.module:": layer, ".h.n": layer, bucket: layer, ^nccl: layer, ^rccl: layer,
      mlp: layer, ffn: layer, ^moe: layer, ^dispatch: layer, ^combine: layer, ^linear: layer, ^convn: layer,
      micro: layer, ^nfnb: pass, ^forward: pass, ^backward: pass, ^fwd: pass, ^bwd: pass, ^prefill: pass, ^model.forward: pass,
    }
