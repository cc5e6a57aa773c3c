// On vmvx: 255 / 2 gives 255 in u8.
module {
  func.func private @inputs() -> (tensor<1xui8>, tensor<1xui8>) {
    %0 = "stablehlo.constant"() {value = dense<[255]> : tensor<1xui8>} : () -> tensor<1xui8>
    %1 = "stablehlo.constant"() {value = dense<[2]> : tensor<1xui8>} : () -> tensor<1xui8>
    "func.return"(%0, %1) : (tensor<1xui8>, tensor<1xui8>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xui8>, tensor<1xui8>)
    %2 = "stablehlo.divide"(%0, %1) : (tensor<1xui8>, tensor<1xui8>) -> tensor<1xui8>
    %3 = "stablehlo.constant"() {value = dense<[127]> : tensor<1xui8>} : () -> tensor<1xui8>
    "check.expect_eq"(%2, %3) : (tensor<1xui8>, tensor<1xui8>) -> ()
    "func.return"() : () -> ()
  }
}
