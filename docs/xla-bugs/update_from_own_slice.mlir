// An update from the array's own slice reads what it has overwritten.
module {
  func.func private @inputs() -> (tensor<5xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0, 0, -7, 0]> : tensor<5xi32>} : () -> tensor<5xi32>
    "func.return"(%0) : (tensor<5xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<5xi32>
    %1 = "stablehlo.constant"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
    %2 = "stablehlo.slice"(%0) {strides = array<i64: 1>, start_indices = array<i64: 0>, limit_indices = array<i64: 4>} : (tensor<5xi32>) -> tensor<4xi32>
    %3 = "stablehlo.dynamic_update_slice"(%0, %2, %1) : (tensor<5xi32>, tensor<4xi32>, tensor<i32>) -> tensor<5xi32>
    %4 = "stablehlo.reshape"(%3) : (tensor<5xi32>) -> tensor<1x5xi32>
    %5 = "stablehlo.constant"() {value = dense<[[0, 0, 0, 0, -7]]> : tensor<1x5xi32>} : () -> tensor<1x5xi32>
    "check.expect_eq"(%4, %5) : (tensor<1x5xi32>, tensor<1x5xi32>) -> ()
    "func.return"() : () -> ()
  }
}
