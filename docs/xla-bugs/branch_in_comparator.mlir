// A branch with two results in a sort's comparator.
module {
  func.func private @inputs() -> (tensor<2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "func.return"(%0) : (tensor<2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2xi32>
    %1 = "stablehlo.sort"(%0) ({
    ^bb0(%2: tensor<i32>, %3: tensor<i32>):
      %4 = "stablehlo.case"(%2) ({
        "stablehlo.return"(%2) : (tensor<i32>) -> ()
      }, {
        "stablehlo.return"(%2) : (tensor<i32>) -> ()
      }, {
        %5 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
        "stablehlo.return"(%5) : (tensor<i32>) -> ()
      }) : (tensor<i32>) -> tensor<i32>
      %6 = "stablehlo.constant"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
      %7 = "stablehlo.compare"(%6, %4) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%7) : (tensor<i1>) -> ()
    }) {dimension = -1 : i64, is_stable = true} : (tensor<2xi32>) -> tensor<2xi32>
    %8 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%1, %8) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
