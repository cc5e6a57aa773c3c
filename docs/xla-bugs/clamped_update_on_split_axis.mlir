// An update whose start must be clamped is dropped, on a split axis.
module attributes {mhlo.num_partitions = 3 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=3]>
  func.func private @inputs() -> (tensor<1x1x1xi32>, tensor<1x2x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[[0]]]> : tensor<1x1x1xi32>} : () -> tensor<1x1x1xi32>
    %1 = "stablehlo.constant"() {value = dense<[[[0], [-1]]]> : tensor<1x2x1xi32>} : () -> tensor<1x2x1xi32>
    "func.return"(%0, %1) : (tensor<1x1x1xi32>, tensor<1x2x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1x1x1xi32>, tensor<1x2x1xi32>)
    %2 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %3 = "stablehlo.constant"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
    %4 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %5 = "stablehlo.dynamic_update_slice"(%1, %0, %2, %3, %4) : (tensor<1x2x1xi32>, tensor<1x1x1xi32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<1x2x1xi32>
    %6 = "sdy.sharding_constraint"(%5) {sharding = #sdy.sharding<@mesh, [{}, {"x"}, {}]>} : (tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
    %7 = "stablehlo.constant"() {value = dense<[[[0], [0]]]> : tensor<1x2x1xi32>} : () -> tensor<1x2x1xi32>
    "check.expect_eq"(%6, %7) : (tensor<1x2x1xi32>, tensor<1x2x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
