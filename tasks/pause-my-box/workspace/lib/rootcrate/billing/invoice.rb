module Rootcrate
  module Billing
    module Invoice
      # For the month that `day` is in.
      def self.pence(store, subscription, day)
        boxes = Fulfilment::Schedule.deliveries(store, subscription, Calendar.month_of(day)).count
        credit = store.credits.select { |entry| entry.subscription_id == subscription.id }.sum(&:pence)
        [boxes * Prices::PENCE.fetch(subscription.size) - credit, 0].max
      end
    end
  end
end
