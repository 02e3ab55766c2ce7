module Rootcrate
  class App
    def initialize(store, today: Date.today)
      @store = store
      @today = today
    end

    def call(verb, path, actor:, params: {})
      routers = [Api::Customers, (Api::BackOffice if actor.staff)].compact
      handler, captures = routers.filter_map { |router| router.handler_for(verb, path) }.first
      raise NotFound unless handler

      handler.call(Request.new(actor: actor, params: params.merge(captures), store: @store, today: @today))
    rescue NotFound
      [404, { error: "not found" }]
    rescue Invalid => e
      [422, { error: e.message }]
    end
  end
end
