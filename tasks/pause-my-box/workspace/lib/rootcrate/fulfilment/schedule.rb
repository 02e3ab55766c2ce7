module Rootcrate
  module Fulfilment
    module Schedule
      def self.deliveries(store, subscription, days)
        days.select { |day| due?(subscription, day) && !Support::Holds.cover?(store, subscription, day) }
      end

      def self.due?(subscription, day)
        day.wday == subscription.weekday && (subscription.cancelled_on.nil? || day <= subscription.cancelled_on)
      end
    end
  end
end
