// A product of booleans that is added to.
module {
  func.func private @inputs() -> (tensor<2xi1>, tensor<2xi1>) {
    %0 = "stablehlo.constant"() {value = dense<[false, false]> : tensor<2xi1>} : () -> tensor<2xi1>
    %1 = "stablehlo.constant"() {value = dense<[false, false]> : tensor<2xi1>} : () -> tensor<2xi1>
    "func.return"(%0, %1) : (tensor<2xi1>, tensor<2xi1>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2xi1>, tensor<2xi1>)
    %2 = "stablehlo.dot_general"(%0, %1) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>} : (tensor<2xi1>, tensor<2xi1>) -> tensor<i1>
    %3 = "stablehlo.constant"() {value = dense<true> : tensor<1xi1>} : () -> tensor<1xi1>
    %4 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %5 = "stablehlo.scatter"(%3, %4, %2) ({
    ^bb0(%6: tensor<i1>, %7: tensor<i1>):
      %8 = "stablehlo.add"(%7, %6) : (tensor<i1>, tensor<i1>) -> tensor<i1>
      "stablehlo.return"(%8) : (tensor<i1>) -> ()
    }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 0>, unique_indices = false, indices_are_sorted = false} : (tensor<1xi1>, tensor<i32>, tensor<i1>) -> tensor<1xi1>
    %9 = "stablehlo.constant"() {value = dense<[true]> : tensor<1xi1>} : () -> tensor<1xi1>
    "check.expect_eq"(%5, %9) : (tensor<1xi1>, tensor<1xi1>) -> ()
    "func.return"() : () -> ()
  }
}
