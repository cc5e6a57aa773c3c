// A window over arrays of u2 and i32 gives other values.
module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @processes = <["p"=4]>
  func.func private @inputs() -> (tensor<1x4x3x2xi32>, tensor<1x4x2x2x1xi32>, tensor<1x4x2x2x3x2xui2>, tensor<1x4x3x2xui2>) {
    %0 = "stablehlo.constant"() {value = dense<[[[[0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0]]]]> : tensor<1x4x3x2xi32>} : () -> tensor<1x4x3x2xi32>
    %1 = "stablehlo.constant"() {value = dense<[[[[[0], [0]], [[0], [0]]], [[[0], [0]], [[0], [0]]], [[[0], [0]], [[0], [0]]], [[[0], [0]], [[0], [0]]]]]> : tensor<1x4x2x2x1xi32>} : () -> tensor<1x4x2x2x1xi32>
    %2 = "stablehlo.constant"() {value = dense<"0x020100000000030202000000000300000200000103030103010000000003020200000000030000020000010303010302000000000302020000000003000002000001030301030201000000030202000000000300000200000103030103020100"> : tensor<1x4x2x2x3x2xui2>} : () -> tensor<1x4x2x2x3x2xui2>
    %3 = "stablehlo.constant"() {value = dense<[[[[0, 2], [0, 1], [0, 0]], [[2, 0], [1, 0], [0, 0]], [[0, 1], [0, 0], [0, 2]], [[1, 0], [0, 0], [2, 0]]]]> : tensor<1x4x3x2xui2>} : () -> tensor<1x4x3x2xui2>
    "func.return"(%0, %1, %2, %3) : (tensor<1x4x3x2xi32>, tensor<1x4x2x2x1xi32>, tensor<1x4x2x2x3x2xui2>, tensor<1x4x3x2xui2>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2, %3 = "func.call"() {callee = @inputs} : () -> (tensor<1x4x3x2xi32>, tensor<1x4x2x2x1xi32>, tensor<1x4x2x2x3x2xui2>, tensor<1x4x3x2xui2>)
    %4, %5 = "sdy.manual_computation"(%3, %2, %1, %0) ({
    ^bb0(%6: tensor<1x1x3x2xui2>, %7: tensor<1x1x2x2x3x2xui2>, %8: tensor<1x1x2x2x1xi32>, %9: tensor<1x1x3x2xi32>):
      %10 = "stablehlo.reshape"(%6) : (tensor<1x1x3x2xui2>) -> tensor<3x2xui2>
      %11 = "stablehlo.reshape"(%9) : (tensor<1x1x3x2xi32>) -> tensor<3x2xi32>
      %12 = "stablehlo.constant"() {value = dense<0> : tensor<ui2>} : () -> tensor<ui2>
      %13 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
      %14, %15 = "stablehlo.reduce_window"(%10, %11, %12, %13) ({
      ^bb0(%16: tensor<ui2>, %17: tensor<i32>, %18: tensor<ui2>, %19: tensor<i32>):
        %20 = "stablehlo.add"(%16, %18) : (tensor<ui2>, tensor<ui2>) -> tensor<ui2>
        %21 = "stablehlo.add"(%17, %19) : (tensor<i32>, tensor<i32>) -> tensor<i32>
        "stablehlo.return"(%20, %21) : (tensor<ui2>, tensor<i32>) -> ()
      }) {window_dimensions = array<i64: 1, 1>, window_strides = array<i64: 1, 1>, base_dilations = array<i64: 1, 1>, window_dilations = array<i64: 1, 1>, padding = dense<[[0, 0], [0, 0]]> : tensor<2x2xi64>} : (tensor<3x2xui2>, tensor<3x2xi32>, tensor<ui2>, tensor<i32>) -> (tensor<3x2xui2>, tensor<3x2xi32>)
      %22 = "stablehlo.reshape"(%14) : (tensor<3x2xui2>) -> tensor<1x1x3x2xui2>
      %23 = "stablehlo.reshape"(%15) : (tensor<3x2xi32>) -> tensor<1x1x3x2xi32>
      "sdy.return"(%22, %23) : (tensor<1x1x3x2xui2>, tensor<1x1x3x2xi32>) -> ()
    }) {in_shardings = #sdy.sharding_per_value<[<@processes, [{}, {"p"}, {}, {}]>, <@processes, [{}, {"p"}, {}, {}, {}, {}]>, <@processes, [{}, {"p"}, {}, {}, {}]>, <@processes, [{}, {"p"}, {}, {}]>]>, manual_axes = #sdy<manual_axes{"p"}>, out_shardings = #sdy.sharding_per_value<[<@processes, [{}, {"p"}, {}, {}]>, <@processes, [{}, {"p"}, {}, {}]>]>} : (tensor<1x4x3x2xui2>, tensor<1x4x2x2x3x2xui2>, tensor<1x4x2x2x1xi32>, tensor<1x4x3x2xi32>) -> (tensor<1x4x3x2xui2>, tensor<1x4x3x2xi32>)
    %24 = "stablehlo.constant"() {value = dense<[[[[0, 2], [0, 1], [0, 0]], [[2, 0], [1, 0], [0, 0]], [[0, 1], [0, 0], [0, 2]], [[1, 0], [0, 0], [2, 0]]]]> : tensor<1x4x3x2xui2>} : () -> tensor<1x4x3x2xui2>
    "check.expect_eq"(%4, %24) : (tensor<1x4x3x2xui2>, tensor<1x4x3x2xui2>) -> ()
    "func.return"() : () -> ()
  }
}
