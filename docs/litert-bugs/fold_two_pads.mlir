// Two interior pads of a constant put an element in the wrong place.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<[3, 5]> : tensor<2xi32>} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %2 = "stablehlo.pad"(%0, %1) {edge_padding_low = array<i64: 0>, edge_padding_high = array<i64: 0>, interior_padding = array<i64: 1>} : (tensor<2xi32>, tensor<i32>) -> tensor<3xi32>
    %3 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %4 = "stablehlo.pad"(%2, %3) {edge_padding_low = array<i64: 0>, edge_padding_high = array<i64: 0>, interior_padding = array<i64: 1>} : (tensor<3xi32>, tensor<i32>) -> tensor<5xi32>
    %5 = "stablehlo.constant"() {value = dense<[3, 0, 0, 0, 5]> : tensor<5xi32>} : () -> tensor<5xi32>
    "check.expect_eq"(%4, %5) : (tensor<5xi32>, tensor<5xi32>) -> ()
    "func.return"() : () -> ()
  }
}
