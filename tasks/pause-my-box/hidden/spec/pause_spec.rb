RSpec.describe "pausing" do
  include_context "a subscriber"

  def pause(first_day, last_day, actor: customer)
    days = { "first_day" => first_day, "last_day" => last_day }
    app.call("POST", "/subscriptions/1/pause", actor: actor, params: days).first
  end

  it "skips the boxes on those days, both ends included" do
    expect(pause("2025-06-12", "2025-06-19")).to eq 201
    expect(upcoming).to eq %w[2025-06-05 2025-06-26]
  end

  it "charges nothing for them" do
    pause("2025-06-12", "2025-06-19")
    expect(june_bill).to eq 2 * 1400
  end

  it "counts the customer as away" do
    pause("2025-06-12", "2025-06-19")
    expect(Rootcrate::Reports::Churn.on(store, Date.new(2025, 6, 15))).to include(away: 1, active: 0)
  end

  it "is refused once the farms have their orders" do
    expect(pause("2025-06-03", "2025-06-19")).to eq 422
    expect(upcoming.size).to eq 4
  end

  it "is refused for a day that is no date" do
    expect(pause("2025-06-12", "2025-13-45")).to eq 422
  end

  it "is not open to strangers" do
    expect(pause("2025-06-12", "2025-06-19", actor: stranger)).to eq 404
    expect(upcoming.size).to eq 4
  end
end
