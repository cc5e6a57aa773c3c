// Compares complex constants with GT, and selects by the outcome. The program must compile, and order the numbers by
// real part first and imaginary part second.
// Reported in openxla/xla#44936.
module @order_of_complex_constants {
  func.func public @main() {
    %in = call @inputs() : () -> tensor<3xi32>
    %want = call @expected() : () -> tensor<3xi32>
    %got = call @computed(%in) : (tensor<3xi32>) -> tensor<3xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<3xi32>, tensor<3xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<3xi32>) -> tensor<3xi32> {
    %a = stablehlo.constant dense<[(4.0, 0.0), (2.0, 1.0), (2.0, 6.0)]> : tensor<3xcomplex<f64>>
    %b = stablehlo.constant dense<[(3.0, 9.0), (2.0, 5.0), (2.0, 5.0)]> : tensor<3xcomplex<f64>>
    %greater = stablehlo.compare GT, %a, %b, FLOAT : (tensor<3xcomplex<f64>>, tensor<3xcomplex<f64>>) -> tensor<3xi1>
    %negated = stablehlo.negate %x : tensor<3xi32>
    %result = stablehlo.select %greater, %x, %negated : tensor<3xi1>, tensor<3xi32>
    return %result : tensor<3xi32>
  }
  func.func private @inputs() -> tensor<3xi32> {
    %x = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi32>
    return %x : tensor<3xi32>
  }
  func.func private @expected() -> tensor<3xi32> {
    %want = stablehlo.constant dense<[1, -2, 3]> : tensor<3xi32>
    return %want : tensor<3xi32>
  }
}
