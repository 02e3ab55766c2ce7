module Rootcrate
  module Reports
    module Churn
      def self.on(store, day)
        gone, staying = store.subscriptions.partition(&:cancelled_on)
        away, active = staying.partition { |subscription| Support::Holds.cover?(store, subscription, day) }
        { active: active.size, away: away.size, cancelled: gone.size }
      end
    end
  end
end
