// A pad with an empty result has the wrong shape.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<1x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<[[0]]> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
    "func.return"(%0, %1) : (tensor<i32>, tensor<1x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<1x1xi32>)
    %2 = "stablehlo.pad"(%1, %0) {edge_padding_low = array<i64: -1, 0>, edge_padding_high = array<i64: 0, 0>, interior_padding = array<i64: 0, 1>} : (tensor<1x1xi32>, tensor<i32>) -> tensor<0x1xi32>
    %3 = "stablehlo.constant"() {value = dense<> : tensor<0x1xi32>} : () -> tensor<0x1xi32>
    "check.expect_eq"(%2, %3) : (tensor<0x1xi32>, tensor<0x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
