module Rootcrate
  module Support
    # What an agent can do to close a ticket.
    module Remedies
      def self.apply(request, subscription)
        params = request.params
        case params["remedy"]
        when "credit"
          request.store.credits << Credit.new(subscription_id: subscription.id, pence: params["pence"].to_i,
                                              reason: params["reason"])
        when "hold"
          Holds.place(request, subscription, Calendar.parse(params["from"])..Calendar.parse(params["to"]))
        else
          raise NotFound
        end
      end
    end
  end
end
