# What the MLIR reader knows of each op. Names are in any letter case, with `mhlo.` as `stablehlo.` and a torch op
# without its overload. A pack adds to `mlir_products` and `mlir_ops` with a table such as `team.mlir_ops`, which is tried first.
subject: workload.op

tables:
  mlir_products:
    doc: >-
      The einsum equation of each op that is one matrix product. `_` is an operand that is no factor, such as a bias.
      The op's own indexing maps or transpose flags take precedence, and a factor may be a vector.
    values:
      torch.aten.mm: mk,kn->mn
      torch.aten._int_mm: mk,kn->mn
      torch.aten._scaled_mm: mk,kn->mn
      torch.aten._scaled_mm_v2: mk,kn->mn
      torch.aten.addmm: _,mk,kn->mn
      torch.aten._addmm_activation: _,mk,kn->mn
      torch.aten.bmm: bmk,bkn->bmn
      torch.aten.baddbmm: _,bmk,bkn->bmn
      torch.aten.addbmm: _,bmk,bkn->mn
      torch.aten.mv: mk,k->m
      torch.aten.addmv: _,mk,k->m
      torch.aten.dot: k,k->
      torch.aten.matmul: &broadcast ...mk,...kn->...mn
      torch.aten.linear: ...k,nk->...n
      torch.aten._weight_int8pack_mm: mk,nk->mn
      onnx.MatMul: *broadcast
      onnx.MatMulInteger: *broadcast
      onnx.FusedMatMul: *broadcast
      onnx.QLinearMatMul: ...mk,_,_,...kn->...mn
      onnx.Gemm: mk,kn->mn
      linalg.matmul: mk,kn->mn
      linalg.matmul_unsigned: mk,kn->mn
      linalg.quantized_matmul: mk,kn->mn
      linalg.matmul_transpose_a: km,kn->mn
      linalg.matmul_transpose_b: mk,nk->mn
      linalg.batch_matmul: bmk,bkn->bmn
      linalg.quantized_batch_matmul: bmk,bkn->bmn
      linalg.batch_matmul_transpose_a: bkm,bkn->bmn
      linalg.batch_matmul_transpose_b: bmk,bnk->bmn
      linalg.batch_reduce_matmul: bmk,bkn->mn
      linalg.mmt4d: MKmk,NKnk->MNmn
      linalg.batch_mmt4d: bMKmk,bNKnk->bMNmn
      linalg.matvec: mk,k->m
      linalg.vecmat: k,kn->n
      linalg.batch_matvec: bmk,bk->bm
      linalg.batch_vecmat: bk,bkn->bn
      linalg.dot: k,k->
      tosa.matmul: bmk,bkn->bmn
      tosa.fully_connected: mk,nk->mn
      stablehlo.dot: mk,kn->mn
      ttir.matmul: *broadcast
      ttir.linear: *broadcast
      ttnn.matmul: *broadcast
      ttnn.linear: *broadcast

  mlir_causal_operand:
    doc: Which operand of a torch attention op is `is_causal`, from 0, by the first key that its name holds.
    values: {dot_product_flash: 4, dot_product_efficient: 6, dot_product_cudnn: 6, torch.aten: 5}

  mlir_ops:
    doc: >-
      The ops of each role, as shell patterns; the first role that fits counts. A custom call is `NAME@TARGET`.
      An op on tensors that is neither costed nor `cheap` is named in a notice, the `costly` ones first.
    values:
      # It calls nothing, and its regions are patterns or scripts that never run.
      inert: transform.* pdl.* pdl_interp.* onnx.EntryPoint

      # What decides how often an op runs. A container runs its regions once.
      function: func *.func
      call: >-
        call *.call stablehlo.composite flow.dispatch stream.async.dispatch stream.tensor.dispatch stream.cmd.dispatch
      container: >-
        module *.module *.executable hal.executable.variant hal.executable.source util.initializer scf.execute_region
        flow.dispatch.region stream.async.execute stream.async.concurrent stream.cmd.execute stream.cmd.concurrent
        stream.cmd.serial async.execute memref.alloca_scope sdy.manual_computation sdy.named_computation
        stablehlo.fusion torch.shape.calculate torch.dtype.calculate shape.assuming ttcore.device_module
        ttcore.cpu_module
      loop: scf.for affine.for
      parallel_loop: scf.forall scf.parallel affine.parallel
      while_loop: stablehlo.while scf.while
      torch_loop: torch.prim.Loop
      branch: stablehlo.if stablehlo.case scf.if scf.index_switch affine.if torch.prim.If onnx.If tosa.cond_if

      # What a loop's bounds, an op's flags and a multiply-add are made of.
      constant: "*.constant torch.constant.* torch.vtensor.literal tosa.const"
      list: torch.prim.ListConstruct
      cast: >-
        stablehlo.convert stablehlo.reshape arith.ext[fsu]* arith.trunc[fi] arith.[su]itofp arith.index_cast*
        index.cast* tensor.extract torch_c.* torch.derefine torch.aten.item
      sum: stablehlo.add arith.add[fi] index.add complex.add
      difference: stablehlo.subtract arith.subi index.sub
      multiple: stablehlo.multiply arith.mul[fi] index.mul complex.mul
      quotient: stablehlo.divide arith.*div[su]i index.*div[su]
      multiply_add: math.fma
      comparison: stablehlo.compare arith.cmpi

      # What is costed, besides `mlir_products`.
      attention: >-
        torch.aten.scaled_dot_product_attention torch.aten._scaled_dot_product_*_attention
        torch.aten._scaled_dot_product_flash_attention_for_cpu torch.aten._scaled_dot_product_attention_math
        torch.aten._scaled_dot_product_fused_attention_overrideable
        iree_linalg_ext.attention iree_linalg_ext.online_attention tm_tensor.attention
      dot_general: stablehlo.dot_general ttir.dot_general
      einsum: torch.aten.einsum onnx.Einsum stablehlo.einsum
      structured: linalg.generic linalg.contract

      # Annotations, which are no calls at all.
      annotation: >-
        *@Sharding *@SPMD*Shape *@xla.sdy.* *@annotate_device_placement *@LayoutConstraint *@shape_assertion
        *@AllocateBuffer *@check.* *@mhlo.erf *@mhlo.tan *@tt.mark_argument *@tt.sharding_constraint
      costly: >-
        *conv *conv[0-9_]* *convolution* *convtranspose* *convinteger *fft* *attention* *matmul* *gemm* *_mm *dot *dot_*
        *.custom_call* *cholesky* *[._]solve* *lstm* *.gru *.rnn *.bilinear vector.contract vector.outerproduct *[._]mma*
        *mfma* hal.*dispatch* torch.prim.Call* *all_reduce *all_gather *all_to_all *reduce_scatter *collective_* *sort
      # They are left out without a word, since they touch no data: terminators, views, sizes, allocations and changes
      # of an IR type. An op keeps any role that it has above.
      cheap: >-
        return *.return *.yield *_yield *.terminator torch.operator_terminator scf.* cf.* shape.* check.* sdy.*constraint
        sdy.sharding_group builtin.* torch_c.* torch.derefine torch.prim.* torch.global_slot* torch.copy.*
        torch.overwrite.* torch.tensor* torch.bind_symbolic_shape torch.shape.* torch.dtype.* torch.aten._assert*
        torch.aten.sym_* torch.aten.size torch.aten.dim torch.aten.numel torch.aten.item torch.aten.len
        torch.aten.__getitem* torch.aten.__is* torch.aten.t torch.aten.transpose torch.aten.permute torch.aten.expand
        torch.aten.expand_as torch.aten.broadcast_to torch.aten.slice torch.aten.select torch.aten.narrow
        torch.aten.split torch.aten.split_with_sizes torch.aten.chunk torch.aten.unbind torch.aten.as_strided
        torch.aten.alias torch.aten.detach torch.aten.view* torch.aten._unsafe_view torch.aten.new_empty*
        torch.prims.view_of torch.prims.collapse torch.prims.split_dim *.reshape *.dynamic_reshape *.squeeze *.unsqueeze
        *.flatten *.unflatten *.empty *.empty_* *.identity *.tuple *.get_tuple_element *.optimization_barrier
        *.get_dimension_size *.bitcast_convert *.bitcast *.const_shape onnx.Shape *.collapse_shape *.expand_shape
        tensor.cast tensor.dim tensor.rank tensor.extract tensor.extract_slice tensor.parallel_insert_slice
        memref.alloc* memref.dealloc memref.*cast memref.dim memref.rank memref.*view memref.*global memref.transpose
        memref.assume_alignment memref.extract_* vector.shape_cast bufferization.to_* bufferization.*alloc*
        ml_program.* util.* hal.* stream.resource.* stream.timepoint.* stream.tensor.*port stream.tensor.sizeof
        stream.binding.* *.dispatch.tensor.* flow.dispatch.work* *.tie_shape ttnn.deallocate
      # It is part of the product whose result it zeroes. Any other is named.
      fill: linalg.fill
      # They pass over their data about once, and are named but not costed.
      passing: >-
        arith.* math.* index.* complex.* tensor.* memref.* vector.* bufferization.* affine.* quant.* stream.*
        flow.tensor.* iree_tensor_ext.* iree_encoding.* iree_codegen.*_buffer onnx.Bitwise* sdy.*
        torch.aten.__* linalg.pooling_* linalg.elemwise_* *.*pool* *.*norm *.*norm_backward *.*normalization *.reduce*
        *.*pad *.*pad[123]d *.logical_* *.bitwise_* *.shift_* *.upsample_* *.*quantize* chlo.broadcast_*
        torch.aten.new_* ttnn.to_* ttnn.from_device ttir.to_layout
        *.mesh_shard *.mesh_partition
      # Ops of any dialect that pass over their data about once. Underscores do not count, nor do the endings
      # `_backward`, `_forward`, `_copy` and `_like`.
      passing_words: >-
        abs acos acosh add addcdiv addcmul after_all alias all amax amin and any arange argmax argmin
        arithmetic_right_shift as_strided asin asinh atan atan2 atanh batch_norm_grad batch_norm_inference
        batch_norm_training bernoulli bitcast_convert bool broadcast broadcast_in_dim broadcast_to cast cat cbrt ceil
        celu chunk clamp clamp_max clamp_min clamp_scalar clamp_tensor clip clone collapse complex concat concatenate
        const_shape constant_of_shape constant_pad_nd contiguous convert_element_type copy cos cosh cosine
        count_leading_zeros create_token cumprod cumsum detach diagonal dim div divide dropout dynamic_broadcast_in_dim
        dynamic_gather dynamic_iota dynamic_reshape dynamic_slice dynamic_update_slice elementwise elu embedding empty
        empty_strided eq equal erf erf_inv erfc exp exp2 expand expand_as expm1 exponential exponential_minus_one eye
        fill fill_cache flatten flip float float_implicit floor floor_divide fmod full gather gather_elements gather_nd
        ge gelu get_dimension_size get_tuple_element glu greater greater_equal greater_or_equal gt hardsigmoid hardswish
        hardtanh identity imag index index_put index_select int int_implicit int_repr iota is_finite isinf isnan le
        leaky_relu len lerp less less_or_equal lift_fresh linspace log log10 log1p log2 log_plus_one log_softmax
        logistic logsumexp lt map map_load map_store masked_fill max maximum mean min minimum mish mod mul multiply
        narrow native_dropout ne neg negate negf next_after nll_loss not numel one_hot ones optimization_barrier or
        outer pack partition_id permute popcnt pow power powf prelu prod rand randn range real real_dynamic_slice
        reciprocal relu relu6 remainder repeat repeat_interleave replica_id rescale reshape resize reverse rng
        rng_bit_generator roll round round_nearest_afz round_nearest_even rsqrt rsub safe_softmax scalar_implicit
        scalar_tensor scatter scatter_add scatter_nd select select_and_scatter select_scatter set_dimension_size shape
        sigmoid sign silu sin sine sinh size slice slice_scatter slice_static softmax softplus split split_dim
        split_with_sizes sqrt square squeeze stack std sub subtract sum t tan tanh tensor threshold tile to transpose
        tril trilu triu trunc tuple type_as typecast unbind unflatten unpack unsafe_view unsqueeze update_cache var
        var_mean view view_as_complex view_as_real view_of where xor zero zeros
