// A constant unsigned start with its top bit set counts as negative.
module {
  func.func private @inputs() -> (tensor<2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 5]> : tensor<2xi32>} : () -> tensor<2xi32>
    "func.return"(%0) : (tensor<2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<128> : tensor<ui8>} : () -> tensor<ui8>
    %2 = "stablehlo.dynamic_slice"(%0, %1) {slice_sizes = array<i64: 1>} : (tensor<2xi32>, tensor<ui8>) -> tensor<1xi32>
    %3 = "stablehlo.constant"() {value = dense<[5]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%2, %3) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
