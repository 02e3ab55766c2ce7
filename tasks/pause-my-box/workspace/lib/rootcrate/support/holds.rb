module Rootcrate
  module Support
    module Holds
      # The farms get their orders two days ahead.
      NOTICE_DAYS = 2
      # After this long we give the slot on the van to the waiting list.
      LONGEST_DAYS = 56

      def self.place(request, subscription, days)
        raise Invalid, "the subscription is cancelled" if subscription.cancelled_on
        raise Invalid, "it ends before it starts" if days.end < days.begin
        raise Invalid, "we need #{NOTICE_DAYS} days' notice" if days.begin < request.today + NOTICE_DAYS
        raise Invalid, "the most is #{LONGEST_DAYS} days" if days.count > LONGEST_DAYS

        request.store.holds << Hold.new(subscription_id: subscription.id, days: days, placed_by: request.actor.id)
      end

      def self.cover?(store, subscription, day)
        store.holds.any? { |hold| hold.subscription_id == subscription.id && hold.days.cover?(day) }
      end
    end
  end
end
