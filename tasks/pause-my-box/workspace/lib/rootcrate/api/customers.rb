module Rootcrate
  module Api
    module Customers
      extend Router

      # Somebody else's subscription looks like one that does not exist.
      def self.own_subscription(request)
        subscription = request.store.subscription(request.params["id"])
        raise NotFound unless subscription.customer_id == request.actor.id

        subscription
      end

      get "/subscriptions/:id" do |request|
        subscription = own_subscription(request)
        upcoming = Fulfilment::Schedule.deliveries(request.store, subscription, request.today..request.today + 27)
        [200, { size: subscription.size, upcoming: upcoming.map(&:iso8601) }]
      end

      post "/subscriptions/:id/size" do |request|
        size = request.params["size"]
        raise Invalid, "there is no #{size} box" unless Billing::Prices::PENCE.key?(size)

        own_subscription(request).size = size
        [200, { size: size }]
      end

      post "/subscriptions/:id/cancel" do |request|
        own_subscription(request).cancelled_on = request.today
        [200, {}]
      end
    end
  end
end
