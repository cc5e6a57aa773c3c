// A product of a type of under 8 bits into a wider one.
module {
  func.func private @inputs() -> (tensor<1xi2>, tensor<1xi2>) {
    %0 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi2>} : () -> tensor<1xi2>
    %1 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi2>} : () -> tensor<1xi2>
    "func.return"(%0, %1) : (tensor<1xi2>, tensor<1xi2>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xi2>, tensor<1xi2>)
    %2 = "stablehlo.dot_general"(%0, %1) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>} : (tensor<1xi2>, tensor<1xi2>) -> tensor<i32>
    %3 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%2, %3) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
