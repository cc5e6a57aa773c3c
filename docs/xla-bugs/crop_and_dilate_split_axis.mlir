// A pad or a convolution that crops and dilates a split axis.
module attributes {mhlo.num_partitions = 3 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=3]>
  func.func private @inputs() -> (tensor<2xi32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1) : (tensor<2xi32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2xi32>, tensor<i32>)
    %2 = "stablehlo.pad"(%0, %1) {edge_padding_low = array<i64: -1>, edge_padding_high = array<i64: 0>, interior_padding = array<i64: 1>} : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
    %3 = "sdy.sharding_constraint"(%2) {sharding = #sdy.sharding<@mesh, [{"x"}]>} : (tensor<2xi32>) -> tensor<2xi32>
    %4 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%3, %4) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
