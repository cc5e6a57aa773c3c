// No f8e5m3fnu is finite.
module {
  func.func private @inputs() -> (tensor<1xf8E5M3FNU>) {
    %0 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xf8E5M3FNU>} : () -> tensor<1xf8E5M3FNU>
    "func.return"(%0) : (tensor<1xf8E5M3FNU>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xf8E5M3FNU>
    %1 = "stablehlo.is_finite"(%0) : (tensor<1xf8E5M3FNU>) -> tensor<1xi1>
    %2 = "stablehlo.constant"() {value = dense<[true]> : tensor<1xi1>} : () -> tensor<1xi1>
    "check.expect_eq"(%1, %2) : (tensor<1xi1>, tensor<1xi1>) -> ()
    "func.return"() : () -> ()
  }
}
