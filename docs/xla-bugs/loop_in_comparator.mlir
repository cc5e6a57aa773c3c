// A loop in a sort's comparator.
module {
  func.func private @inputs() -> (tensor<2xi32>, tensor<2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "func.return"(%0, %1) : (tensor<2xi32>, tensor<2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2xi32>, tensor<2xi32>)
    %2, %3 = "stablehlo.sort"(%0, %1) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>, %6: tensor<i32>, %7: tensor<i32>):
      %8 = "stablehlo.while"(%6) ({
      ^bb0(%9: tensor<i32>):
        %10 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
        %11 = "stablehlo.compare"(%9, %10) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
        "stablehlo.return"(%11) : (tensor<i1>) -> ()
      }, {
      ^bb0(%12: tensor<i32>):
        %13 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
        "stablehlo.return"(%13) : (tensor<i32>) -> ()
      }) : (tensor<i32>) -> tensor<i32>
      %14 = "stablehlo.compare"(%7, %8) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%14) : (tensor<i1>) -> ()
    }) {dimension = 0 : i64, is_stable = true} : (tensor<2xi32>, tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>)
    %15 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%2, %15) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
