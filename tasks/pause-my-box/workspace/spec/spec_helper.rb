require "rootcrate"

RSpec.shared_context "a subscriber" do
  let(:store) { Rootcrate::Store.new }
  let(:app) { Rootcrate::App.new(store, today: Date.new(2025, 6, 2)) }
  let(:customer) { Rootcrate::Actor.new(id: 7) }
  let(:stranger) { Rootcrate::Actor.new(id: 8) }
  let(:subscription) { Rootcrate::Subscription.new(id: 1, customer_id: 7, size: "small", weekday: 4) }

  before { store.subscriptions << subscription }

  def upcoming = app.call("GET", "/subscriptions/1", actor: customer).last[:upcoming]

  def june_bill = Rootcrate::Billing::Invoice.pence(store, subscription, Date.new(2025, 6, 1))
end
