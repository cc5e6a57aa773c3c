// Two bitcasts in a row that each widen.
module {
  func.func private @inputs() -> (tensor<2x2xi8>) {
    %0 = "stablehlo.constant"() {value = dense<[[0, 0], [0, 0]]> : tensor<2x2xi8>} : () -> tensor<2x2xi8>
    "func.return"(%0) : (tensor<2x2xi8>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2x2xi8>
    %1 = "stablehlo.bitcast_convert"(%0) : (tensor<2x2xi8>) -> tensor<2xi16>
    %2 = "stablehlo.bitcast_convert"(%1) : (tensor<2xi16>) -> tensor<i32>
    %3 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%2, %3) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
