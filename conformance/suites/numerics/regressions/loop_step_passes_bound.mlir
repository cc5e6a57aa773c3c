// A loop counts from -2 in steps of 4 while the counter is below 1, and doubles an array each time. The body must run
// once, although the step is longer than the distance to the bound.
// Reported in tensorflow/tensorflow#123067.
module @loop_step_passes_bound {
  func.func public @main() {
    %in = call @inputs() : () -> tensor<2xi32>
    %want = call @expected() : () -> tensor<2xi32>
    %got = call @computed(%in) : (tensor<2xi32>) -> tensor<2xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<2xi32>, tensor<2xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<2xi32>) -> tensor<2xi32> {
    %start = stablehlo.constant dense<-2> : tensor<i32>
    %counter, %result = stablehlo.while(%i = %start, %value = %x) : tensor<i32>, tensor<2xi32>
    cond {
      %bound = stablehlo.constant dense<1> : tensor<i32>
      %more = stablehlo.compare LT, %i, %bound, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %step = stablehlo.constant dense<4> : tensor<i32>
      %next = stablehlo.add %i, %step : tensor<i32>
      %doubled = stablehlo.add %value, %value : tensor<2xi32>
      stablehlo.return %next, %doubled : tensor<i32>, tensor<2xi32>
    }
    return %result : tensor<2xi32>
  }
  func.func private @inputs() -> tensor<2xi32> {
    %x = stablehlo.constant dense<[3, 7]> : tensor<2xi32>
    return %x : tensor<2xi32>
  }
  func.func private @expected() -> tensor<2xi32> {
    %want = stablehlo.constant dense<[6, 14]> : tensor<2xi32>
    return %want : tensor<2xi32>
  }
}
