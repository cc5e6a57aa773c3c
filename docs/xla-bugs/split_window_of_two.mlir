// A window over two arrays, of which one is split.
module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=2, "y"=2]>
  func.func private @inputs() -> (tensor<2x1xi32>, tensor<2x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0], [0]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
    %1 = "stablehlo.constant"() {value = dense<[[0], [0]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
    "func.return"(%0, %1) : (tensor<2x1xi32>, tensor<2x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2x1xi32>, tensor<2x1xi32>)
    %2 = "sdy.sharding_constraint"(%0) {sharding = #sdy.sharding<@mesh, [{"y"}, {}]>} : (tensor<2x1xi32>) -> tensor<2x1xi32>
    %3 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %4 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %5, %6 = "stablehlo.reduce_window"(%1, %2, %3, %4) ({
    ^bb0(%7: tensor<i32>, %8: tensor<i32>, %9: tensor<i32>, %10: tensor<i32>):
      %11 = "stablehlo.add"(%8, %10) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%7, %11) : (tensor<i32>, tensor<i32>) -> ()
    }) {window_dimensions = array<i64: 1, 1>, window_strides = array<i64: 1, 1>, base_dilations = array<i64: 1, 1>, window_dilations = array<i64: 1, 1>, padding = dense<[[0, 0], [0, 0]]> : tensor<2x2xi64>} : (tensor<2x1xi32>, tensor<2x1xi32>, tensor<i32>, tensor<i32>) -> (tensor<2x1xi32>, tensor<2x1xi32>)
    %12 = "sdy.sharding_constraint"(%6) {sharding = #sdy.sharding<@mesh, [{}, {}]>} : (tensor<2x1xi32>) -> tensor<2x1xi32>
    %13 = "stablehlo.constant"() {value = dense<[[0], [0]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
    "check.expect_eq"(%12, %13) : (tensor<2x1xi32>, tensor<2x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
