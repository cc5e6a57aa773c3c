// A loop counts from 5 in steps of 3 while the counter is at most 4, and doubles an array each time. The body must
// not run.
// Reported in openxla/xla#48454.
module @loop_starts_past_inclusive_bound {
  func.func public @main() {
    %in = call @inputs() : () -> tensor<2xi32>
    %want = call @expected() : () -> tensor<2xi32>
    %got = call @computed(%in) : (tensor<2xi32>) -> tensor<2xi32>
    stablehlo.custom_call @check.expect_eq(%got, %want) {has_side_effect = true} : (tensor<2xi32>, tensor<2xi32>) -> ()
    return
  }
  func.func private @computed(%x: tensor<2xi32>) -> tensor<2xi32> {
    %start = stablehlo.constant dense<5> : tensor<i32>
    %counter, %result = stablehlo.while(%i = %start, %value = %x) : tensor<i32>, tensor<2xi32>
    cond {
      %bound = stablehlo.constant dense<4> : tensor<i32>
      %more = stablehlo.compare LE, %i, %bound, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %step = stablehlo.constant dense<3> : tensor<i32>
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
    %want = stablehlo.constant dense<[3, 7]> : tensor<2xi32>
    return %want : tensor<2xi32>
  }
}
