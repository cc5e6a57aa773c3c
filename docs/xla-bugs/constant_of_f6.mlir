// A constant of f6.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () attributes {assay.runs = 2 : i64} {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<"0x2A350D1D0F32202E270C2B19280C252B1F2F1A2F2F22052025310A1F230508363127003F2E3C1530152A0D0F0438213F25022D3501341B3222120F0B2D083F2B16"> : tensor<5x13xf6E2M3FN>} : () -> tensor<5x13xf6E2M3FN>
    %1 = "stablehlo.constant"() {value = dense<"0x2A350D1D0F32202E270C2B19280C252B1F2F1A2F2F22052025310A1F230508363127003F2E3C1530152A0D0F0438213F25022D3501341B3222120F0B2D083F2B16"> : tensor<5x13xf6E2M3FN>} : () -> tensor<5x13xf6E2M3FN>
    "check.expect_eq"(%0, %1) : (tensor<5x13xf6E2M3FN>, tensor<5x13xf6E2M3FN>) -> ()
    "func.return"() : () -> ()
  }
}
