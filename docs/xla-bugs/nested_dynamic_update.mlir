// An update of a slice, written back, lands in the wrong place.
module {
  func.func private @inputs() -> (tensor<3xi32>, tensor<1xi32>, tensor<i32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
    %1 = "stablehlo.constant"() {value = dense<[50]> : tensor<1xi32>} : () -> tensor<1xi32>
    %2 = "stablehlo.constant"() {value = dense<6> : tensor<i32>} : () -> tensor<i32>
    %3 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1, %2, %3) : (tensor<3xi32>, tensor<1xi32>, tensor<i32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2, %3 = "func.call"() {callee = @inputs} : () -> (tensor<3xi32>, tensor<1xi32>, tensor<i32>, tensor<i32>)
    %4 = "stablehlo.dynamic_slice"(%0, %2) {slice_sizes = array<i64: 2>} : (tensor<3xi32>, tensor<i32>) -> tensor<2xi32>
    %5 = "stablehlo.dynamic_update_slice"(%4, %1, %3) : (tensor<2xi32>, tensor<1xi32>, tensor<i32>) -> tensor<2xi32>
    %6 = "stablehlo.dynamic_update_slice"(%0, %5, %2) : (tensor<3xi32>, tensor<2xi32>, tensor<i32>) -> tensor<3xi32>
    %7 = "stablehlo.constant"() {value = dense<[0, 50, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
    "check.expect_eq"(%6, %7) : (tensor<3xi32>, tensor<3xi32>) -> ()
    "func.return"() : () -> ()
  }
}
