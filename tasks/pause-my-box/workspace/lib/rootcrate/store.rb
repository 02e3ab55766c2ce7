module Rootcrate
  class Store
    attr_reader :subscriptions, :holds, :credits

    def initialize
      @subscriptions = []
      @holds = []
      @credits = []
    end

    def subscription(id)
      subscriptions.find { |subscription| subscription.id == id.to_i } or raise NotFound
    end
  end
end
