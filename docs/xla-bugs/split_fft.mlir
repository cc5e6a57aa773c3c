// An FFT whose result is split along its own axis.
module attributes {mhlo.num_partitions = 2 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @inputs() -> (tensor<1x1x2xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[[[0.0, 0.0]]]> : tensor<1x1x2xf32>} : () -> tensor<1x1x2xf32>
    "func.return"(%0) : (tensor<1x1x2xf32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1x1x2xf32>
    %1 = "stablehlo.fft"(%0) {fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 2>} : (tensor<1x1x2xf32>) -> tensor<1x1x2xcomplex<f32>>
    %2 = "stablehlo.custom_call"(%1) {mhlo.sharding = "{devices=[1,1,2]<=[2]}", call_target_name = "Sharding"} : (tensor<1x1x2xcomplex<f32>>) -> tensor<1x1x2xcomplex<f32>>
    %3 = "stablehlo.constant"() {value = dense<[[[(0.0,0.0), (0.0,0.0)]]]> : tensor<1x1x2xcomplex<f32>>} : () -> tensor<1x1x2xcomplex<f32>>
    "check.expect_almost_eq"(%2, %3) {tolerance = 1.52587890625e-05 : f64} : (tensor<1x1x2xcomplex<f32>>, tensor<1x1x2xcomplex<f32>>) -> ()
    "func.return"() : () -> ()
  }
}
