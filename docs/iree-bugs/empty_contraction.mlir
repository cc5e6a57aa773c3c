// A matrix product over an axis of no elements.
module {
  func.func private @inputs() -> (tensor<0xi32>, tensor<0xi32>) {
    %0 = "stablehlo.constant"() {value = dense<> : tensor<0xi32>} : () -> tensor<0xi32>
    %1 = "stablehlo.constant"() {value = dense<> : tensor<0xi32>} : () -> tensor<0xi32>
    "func.return"(%0, %1) : (tensor<0xi32>, tensor<0xi32>) -> ()
  }
  func.func public @main() -> () attributes {assay.runs = 2 : i64} {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<0xi32>, tensor<0xi32>)
    %2 = "stablehlo.dot_general"(%0, %1) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>} : (tensor<0xi32>, tensor<0xi32>) -> tensor<i32>
    %3 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%2, %3) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
