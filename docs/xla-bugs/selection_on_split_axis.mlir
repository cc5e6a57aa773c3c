// A select_and_scatter along a split axis loses an element of its source.
module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=2, "y"=2]>
  func.func private @inputs() -> (tensor<2xf32>, tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[0.0, 1.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    %1 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0, %1) : (tensor<2xf32>, tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2xf32>, tensor<1xf32>)
    %2 = "stablehlo.constant"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
    %3 = "stablehlo.select_and_scatter"(%0, %1, %2) ({
    ^bb0(%4: tensor<f32>, %5: tensor<f32>):
      %6 = "stablehlo.compare"(%4, %5) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type FLOAT>} : (tensor<f32>, tensor<f32>) -> tensor<i1>
      "stablehlo.return"(%6) : (tensor<i1>) -> ()
    }, {
    ^bb0(%7: tensor<f32>, %8: tensor<f32>):
      %9 = "stablehlo.add"(%7, %8) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      "stablehlo.return"(%9) : (tensor<f32>) -> ()
    }) {window_strides = array<i64: 1>, padding = dense<[[0, 0]]> : tensor<1x2xi64>, window_dimensions = array<i64: 2>} : (tensor<2xf32>, tensor<1xf32>, tensor<f32>) -> tensor<2xf32>
    %10 = "sdy.sharding_constraint"(%3) {sharding = #sdy.sharding<@mesh, [{"x"}]>} : (tensor<2xf32>) -> tensor<2xf32>
    %11 = "stablehlo.constant"() {value = dense<[1.0, 0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    "check.expect_eq"(%10, %11) {assay.signed_zeros} : (tensor<2xf32>, tensor<2xf32>) -> ()
    "func.return"() : () -> ()
  }
}
