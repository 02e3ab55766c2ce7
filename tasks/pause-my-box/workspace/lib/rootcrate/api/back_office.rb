module Rootcrate
  module Api
    module BackOffice
      extend Router

      get "/office/packing/:day" do |request|
        [200, Fulfilment::PackingList.for(request.store, Calendar.parse(request.params["day"]))]
      end

      get "/office/churn" do |request|
        [200, Reports::Churn.on(request.store, request.today)]
      end

      post "/office/tickets/:id/:remedy" do |request|
        Support::Remedies.apply(request, request.store.subscription(request.params["id"]))
        [201, {}]
      end
    end
  end
end
