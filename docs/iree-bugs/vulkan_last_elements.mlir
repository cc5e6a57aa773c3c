// On Vulkan: an array of 8- or 16-bit elements ends in wrong ones if its size is not a multiple of 4 bytes.
module {
  func.func private @inputs() -> (tensor<1xbf16>) {
    %0 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xbf16>} : () -> tensor<1xbf16>
    "func.return"(%0) : (tensor<1xbf16>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xbf16>
    %1 = "stablehlo.abs"(%0) : (tensor<1xbf16>) -> tensor<1xbf16>
    %2 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xbf16>} : () -> tensor<1xbf16>
    "check.expect_eq"(%1, %2) {assay.signed_zeros} : (tensor<1xbf16>, tensor<1xbf16>) -> ()
    "func.return"() : () -> ()
  }
}
