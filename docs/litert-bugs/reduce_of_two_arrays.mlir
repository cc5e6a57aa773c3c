// A reduction of two arrays, each by its maximum.
module {
  func.func private @inputs() -> (tensor<1xi32>, tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    %1 = "stablehlo.constant"() {value = dense<[0.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0, %1) : (tensor<1xi32>, tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xi32>, tensor<1xf32>)
    %2 = "stablehlo.constant"() {value = dense<-2147483648> : tensor<i32>} : () -> tensor<i32>
    %3 = "stablehlo.constant"() {value = dense<0xFF800000> : tensor<f32>} : () -> tensor<f32>
    %4, %5 = "stablehlo.reduce"(%0, %1, %2, %3) ({
    ^bb0(%6: tensor<i32>, %7: tensor<f32>, %8: tensor<i32>, %9: tensor<f32>):
      %10 = "stablehlo.maximum"(%6, %8) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %11 = "stablehlo.maximum"(%7, %9) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      "stablehlo.return"(%10, %11) : (tensor<i32>, tensor<f32>) -> ()
    }) {dimensions = array<i64: 0>} : (tensor<1xi32>, tensor<1xf32>, tensor<i32>, tensor<f32>) -> (tensor<i32>, tensor<f32>)
    %12 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%4, %12) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
