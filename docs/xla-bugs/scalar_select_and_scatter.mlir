// A select_and_scatter of rank 0.
module {
  func.func private @inputs() -> (tensor<i1>) {
    %0 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    "func.return"(%0) : (tensor<i1>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<i1>
    %1 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    %2 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    %3 = "stablehlo.select_and_scatter"(%0, %1, %2) ({
    ^bb0(%4: tensor<i1>, %5: tensor<i1>):
      "stablehlo.return"(%4) : (tensor<i1>) -> ()
    }, {
    ^bb0(%6: tensor<i1>, %7: tensor<i1>):
      "stablehlo.return"(%6) : (tensor<i1>) -> ()
    }) {window_dimensions = array<i64>, window_strides = array<i64>, padding = dense<> : tensor<0x2xi64>} : (tensor<i1>, tensor<i1>, tensor<i1>) -> tensor<i1>
    %8 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    "check.expect_eq"(%3, %8) : (tensor<i1>, tensor<i1>) -> ()
    "func.return"() : () -> ()
  }
}
