// Shrunk by Assay from numerics/tanh/f32 on assay_faults (NUM-4: functions are within the profile's bound in ULP, and right at special values)
// tanh(inf) gave nan, expected 1; 1,123 of 11,069 inputs differ
// shrunk to 1 op and 1 input element: tanh(inf) gave nan, expected 1
// repeat: assay check runs/failed/repro/tanh_f32.mlir --plugin libassay_faults.so --env ASSAY_FAULT=tanh_of_50_is_nan
// the whole case: assay certify --level quick --seed 0 --filter numerics/tanh/f32 --plugin libassay_faults.so --env ASSAY_FAULT=tanh_of_50_is_nan
module {
  func.func private @inputs() -> (tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[0x7F800000]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0) : (tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xf32>
    %1 = "stablehlo.tanh"(%0) : (tensor<1xf32>) -> tensor<1xf32>
    %2 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    "check.expect_close"(%1, %2) {max_ulp_difference = 16 : ui64} : (tensor<1xf32>, tensor<1xf32>) -> ()
    "func.return"() : () -> ()
  }
}
