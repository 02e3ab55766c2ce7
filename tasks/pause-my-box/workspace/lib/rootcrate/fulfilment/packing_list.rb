module Rootcrate
  module Fulfilment
    module PackingList
      # How many boxes of each size leave on that day.
      def self.for(store, day)
        going = store.subscriptions.select { |subscription| Schedule.deliveries(store, subscription, day..day).any? }
        going.map(&:size).tally
      end
    end
  end
end
