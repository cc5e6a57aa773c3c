// resources.mlirbc is this, from StableHLO's serialize_portable_artifact with other dialects allowed.
!pair = tensor<2xf32>
module {
  func.func @main() -> (!pair, tensor<3xi1>) {
    %0 = stablehlo.constant dense_resource<torch_tensor_2_torch.float32> : !pair
    %1 = "stablehlo.constant"() <{value = dense_resource<torch_tensor_2_torch.float32> : !pair}> : () -> !pair
    %2 = stablehlo.add %0, %1 : !pair
    %3 = stablehlo.constant dense_resource<"the mask"> : tensor<3xi1>
    return %2, %3 : !pair, tensor<3xi1>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_2_torch.float32: "0x040000000000803F00000040",
      "the mask": "0x01000000010001"
    }
  },
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(cse)",
      verify_each: true
    }
  }
#-}
