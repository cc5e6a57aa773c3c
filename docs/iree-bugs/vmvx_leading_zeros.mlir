// On vmvx: the u8 1 has 31 leading zeros.
module {
  func.func private @inputs() -> (tensor<1xui8>) {
    %0 = "stablehlo.constant"() {value = dense<[1]> : tensor<1xui8>} : () -> tensor<1xui8>
    "func.return"(%0) : (tensor<1xui8>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xui8>
    %1 = "stablehlo.count_leading_zeros"(%0) : (tensor<1xui8>) -> tensor<1xui8>
    %2 = "stablehlo.constant"() {value = dense<[7]> : tensor<1xui8>} : () -> tensor<1xui8>
    "check.expect_eq"(%1, %2) : (tensor<1xui8>, tensor<1xui8>) -> ()
    "func.return"() : () -> ()
  }
}
