require "date"

module Rootcrate
  class Invalid < StandardError; end
  class NotFound < StandardError; end
end

%w[records store router calendar].each { |name| require_relative "rootcrate/#{name}" }
Dir[File.join(__dir__, "rootcrate/{api,billing,fulfilment,reports,support}/*.rb")].sort.each { |file| require file }
require_relative "rootcrate/app"
