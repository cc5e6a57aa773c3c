// A concatenation of 2-bit integers.
module {
  func.func private @inputs() -> (tensor<1xi2>) {
    %0 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi2>} : () -> tensor<1xi2>
    "func.return"(%0) : (tensor<1xi2>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xi2>
    %1 = "stablehlo.concatenate"(%0, %0) {dimension = 0 : i64} : (tensor<1xi2>, tensor<1xi2>) -> tensor<2xi2>
    %2 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi2>} : () -> tensor<2xi2>
    "check.expect_eq"(%1, %2) : (tensor<2xi2>, tensor<2xi2>) -> ()
    "func.return"() : () -> ()
  }
}
