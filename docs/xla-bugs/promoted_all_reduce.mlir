// An all_reduce whose body has a wider type gives its operand's type.
module attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 2 : i32} {
  func.func public @main() -> () {
    %0 = "stablehlo.constant"() {value = dense<[100]> : tensor<1xi8>} : () -> tensor<1xi8>
    %1 = "stablehlo.all_reduce"(%0) ({
    ^bb0(%2: tensor<i32>, %3: tensor<i32>):
      %4 = "stablehlo.add"(%2, %3) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%4) : (tensor<i32>) -> ()
    }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<1xi8>) -> tensor<1xi32>
    %5 = "stablehlo.constant"() {value = dense<[200]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%1, %5) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
