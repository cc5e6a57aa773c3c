// With an empty source, select_and_scatter leaves its result unwritten.
module {
  func.func private @inputs() -> (tensor<0xi32>) {
    %0 = "stablehlo.constant"() {value = dense<> : tensor<0xi32>} : () -> tensor<0xi32>
    "func.return"(%0) : (tensor<0xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<0xi32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
    %2 = "stablehlo.constant"() {value = dense<-2147483648> : tensor<i32>} : () -> tensor<i32>
    %3 = "stablehlo.select_and_scatter"(%1, %0, %2) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>):
      %6 = "stablehlo.compare"(%4, %5) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%6) : (tensor<i1>) -> ()
    }, {
    ^bb0(%7: tensor<i32>, %8: tensor<i32>):
      "stablehlo.return"(%7) : (tensor<i32>) -> ()
    }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 1>, padding = dense<[[0, 0]]> : tensor<1x2xi64>} : (tensor<1xi32>, tensor<0xi32>, tensor<i32>) -> tensor<1xi32>
    %9 = "stablehlo.constant"() {value = dense<[-2147483648]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%3, %9) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
