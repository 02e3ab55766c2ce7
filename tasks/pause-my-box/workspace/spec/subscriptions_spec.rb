RSpec.describe "a subscription" do
  include_context "a subscriber"

  it "comes every week" do
    expect(upcoming).to eq %w[2025-06-05 2025-06-12 2025-06-19 2025-06-26]
  end

  it "is billed by the box" do
    app.call("POST", "/subscriptions/1/size", actor: customer, params: { "size" => "large" })
    expect(june_bill).to eq 4 * 2600
  end

  it "is its owner's alone to cancel" do
    expect(app.call("POST", "/subscriptions/1/cancel", actor: stranger).first).to eq 404
  end
end
