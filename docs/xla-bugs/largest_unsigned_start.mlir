// A constant u64 start with its top bit set counts as negative.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<[16000]> : tensor<1xi32>} : () -> tensor<1xi32>
    %1 = "stablehlo.constant"() {value = dense<[5, 5]> : tensor<2xi32>} : () -> tensor<2xi32>
    %2 = "stablehlo.constant"() {value = dense<18446744073709551615> : tensor<ui64>} : () -> tensor<ui64>
    %3 = "stablehlo.dynamic_update_slice"(%1, %0, %2) : (tensor<2xi32>, tensor<1xi32>, tensor<ui64>) -> tensor<2xi32>
    %4 = "stablehlo.constant"() {value = dense<[5, 16000]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%3, %4) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
