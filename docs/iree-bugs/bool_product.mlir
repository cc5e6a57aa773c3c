// A product of booleans counts its true terms, so that two give the byte 2.
module {
  func.func private @inputs() -> (tensor<2xi1>, tensor<2xi1>) {
    %0 = "stablehlo.constant"() {value = dense<[true, true]> : tensor<2xi1>} : () -> tensor<2xi1>
    %1 = "stablehlo.constant"() {value = dense<[true, true]> : tensor<2xi1>} : () -> tensor<2xi1>
    "func.return"(%0, %1) : (tensor<2xi1>, tensor<2xi1>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2xi1>, tensor<2xi1>)
    %2 = "stablehlo.dot_general"(%1, %0) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>} : (tensor<2xi1>, tensor<2xi1>) -> tensor<i1>
    %3 = "stablehlo.constant"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
    "check.expect_eq"(%2, %3) : (tensor<i1>, tensor<i1>) -> ()
    "func.return"() : () -> ()
  }
}
