// A loop in the body of a scatter or a reduction.
module {
  func.func private @inputs() -> (tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0) : (tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<i32>
    %1 = "stablehlo.map"(%0) ({
    ^bb0(%2: tensor<i32>):
      %3 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
      %4, %5 = "stablehlo.while"(%2, %3) ({
      ^bb0(%6: tensor<i32>, %7: tensor<i32>):
        %8 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
        %9 = "stablehlo.compare"(%7, %8) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
        "stablehlo.return"(%9) : (tensor<i1>) -> ()
      }, {
      ^bb0(%10: tensor<i32>, %11: tensor<i32>):
        %12 = "stablehlo.constant"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
        %13 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
        "stablehlo.return"(%13, %12) : (tensor<i32>, tensor<i32>) -> ()
      }) : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
      "stablehlo.return"(%4) : (tensor<i32>) -> ()
    }) {dimensions = array<i64>} : (tensor<i32>) -> tensor<i32>
    %14 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%1, %14) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
