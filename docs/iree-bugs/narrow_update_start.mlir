// An update at an i8 start of -1 lands at the end.
module {
  func.func private @inputs() -> (tensor<i8>, tensor<2xi32>, tensor<1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<-1> : tensor<i8>} : () -> tensor<i8>
    %1 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %2 = "stablehlo.constant"() {value = dense<[1]> : tensor<1xi32>} : () -> tensor<1xi32>
    "func.return"(%0, %1, %2) : (tensor<i8>, tensor<2xi32>, tensor<1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<i8>, tensor<2xi32>, tensor<1xi32>)
    %3 = "stablehlo.dynamic_update_slice"(%1, %2, %0) : (tensor<2xi32>, tensor<1xi32>, tensor<i8>) -> tensor<2xi32>
    %4 = "stablehlo.constant"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%3, %4) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
